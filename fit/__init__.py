"""Fits the weights of the detector's outline score on generated scenes."""
