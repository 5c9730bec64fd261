"""How the rows came about: units, series, blocks, aliasing, mixtures, odd cells and bounds."""
