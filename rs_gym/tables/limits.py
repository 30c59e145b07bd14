"""How large a table may be."""

MAX_FILE_MIB = 256
MAX_CELLS = 20_000_000


def check_cells(source: object, n_cells: int) -> None:
    if n_cells > MAX_CELLS:
        raise ValueError(f"{source} has more than the limit of {MAX_CELLS:,} cells")
