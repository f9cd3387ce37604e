"""Work that outgrows memory, one core or one sitting."""
