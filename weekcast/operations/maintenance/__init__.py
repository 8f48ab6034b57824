"""Look after a deployment as a whole: back it up, restore it, repair it and check it."""
