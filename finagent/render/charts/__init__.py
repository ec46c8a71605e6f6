"""Draws a `Chart`. `axes` places the ticks, so that a terminal and a page show the same chart."""
