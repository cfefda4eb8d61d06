"""`python -m fumehood`."""

from fumehood.main import main

if __name__ == "__main__":
    main(prog_name="fumehood")
