"""What every other package needs: errors, options, progress, randomness, the cache and writing."""
