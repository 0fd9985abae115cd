"""Colour, from a decoder's planes to the picture that a player shows, and back."""
