"""Recover the hidden views, colour and shape, from triplets that mix them."""
