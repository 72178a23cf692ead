"""A static folder that holds what readers get: written once, or kept current."""
