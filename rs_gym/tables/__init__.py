"""Files and data frames in, one `Table` out."""
