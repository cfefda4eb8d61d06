"""The host's side of `fumehood eval`: reading expectations, starting the grader, telling the verdict."""
