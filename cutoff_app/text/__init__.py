"""The languages on offer, and their catalogues."""
