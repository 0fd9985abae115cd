"""The best quality: SAM 2.1 tiny (Ravi et al., 2024), on a crop that follows the target."""
