"""`python -m farina`."""

from farina.cli import main

if __name__ == "__main__":
    main()
