"""What every stage uses: records, errors, counts, progress, paths, threads, workers and safe writing."""
