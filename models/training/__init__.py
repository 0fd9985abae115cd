"""PyTorch code that trains and exports the networks. Run it from a checkout: python -m models.training."""
