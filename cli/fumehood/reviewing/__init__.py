"""`fumehood review`: a person checks answers, and their word is kept."""
