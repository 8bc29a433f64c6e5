"""What the results add up to: awards, the weekly digest and a season's recap."""
