"""`python -m factsift`."""

from factsift.cli import main

raise SystemExit(main())
