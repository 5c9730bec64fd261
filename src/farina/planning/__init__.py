"""Which runs to do: designs before there are data, and the next runs after."""
