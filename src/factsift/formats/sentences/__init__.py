"""Files of labelled sentences, one module for each layout. All give the same table (`table.COLUMNS`)."""
