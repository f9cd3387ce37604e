"""HTML, Word and PDF, to the text that a reader sees. These run confined, and import little."""
