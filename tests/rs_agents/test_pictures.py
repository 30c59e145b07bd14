from rs_agents import select_best
from rs_train import compare


def test_a_result_plot_has_a_legend_and_shows_itself_in_a_notebook():
    choice = select_best(lambda design, seed: design + seed % 3, range(3), 12, seed=0)
    for figure in (choice.plot(), compare(["ea", "kg"], "tight", 50).plot()):
        assert figure.legends or figure.axes[-1].get_legend()
        assert figure._repr_png_().startswith(b"\x89PNG")
