"""Files and folders of text, to documents."""
