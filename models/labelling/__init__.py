"""Labels shots and photographs with the best quality's model, which is the live quality's teacher."""
