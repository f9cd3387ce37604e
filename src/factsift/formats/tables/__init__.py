"""CSV, spreadsheets and data frames, to cells under a known header."""
