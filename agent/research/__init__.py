"""One question: plan, act, observe, replan, answer."""
