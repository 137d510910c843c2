"""Human labels, and what is done with them: judging rankers and training them."""
