package evidence

// Guidance tells a fixer how to go about a failure of category c. again means
// that a fix for this category has already failed.
func Guidance(c Category, again bool) string {
	first, second := advice(c)
	if again {
		return first + "\nA fix for this kind of failure has already been tried, and the check still fails. Take a different approach, not a variation. " + second
	}
	return first + "\nMake the smallest change that removes the cause. Leave the tests, and the code around the fault, as they are."
}

func advice(c Category) (first, second string) {
	switch c {
	case TestAssertion:
		return "Compare the value that the test wants with the one that it got, and follow the wrong one back to the line that computes it.",
			"Read the whole test for the rule that it stands for, and check the code against that rule rather than this one input. If the test itself is wrong, say so with low confidence."
	case Regression:
		return "This passed at the last verification. Read the diff since then and find the edit that this test depends on.",
			"The new behaviour may be unable to live with the old. Put the old behaviour back and reach the goal of the change by another road."
	case BuildError:
		return "Start with the first error, since later ones often follow from it. Look for bad syntax, a misspelt name or import, or a definition that moved.",
			"Look past the reported line, at how the modules depend on each other and at what the build is told to include."
	case TypeError:
		return "Find where the value gets its type, and correct it there. A cast or a looser type only hides the fault.",
			"The declaration may be what is wrong. Read every use of it, and settle on the one type that they all need."
	case LintViolation:
		return "Change the code so that it keeps the named rule and behaves as before. Do not silence the rule or edit its configuration.",
			"Work out what the rule protects against, and reshape the construct instead of rewording the line."
	case RuntimeError:
		return "Go to the innermost frame in the project's code and ask what it took for granted. Repair the source of the bad state rather than catching the error.",
			"The crash is probably far from its cause. Follow the data from where it is made, including the order of set-up and anything shared."
	case LogicError:
		return "The code runs and gives the wrong output. Work the failing input through by hand to the first step that differs. Do not regenerate the expected output.",
			"Question the method itself: its bounds, its ordering and its edge cases."
	case IntegrationError:
		return "Two parts disagree, though each may be right alone. Read both sides of the boundary and change the one that breaks their contract.",
			"List what each side assumes about names, shapes and order, and look at the side that you would not have suspected."
	case EnvironmentError:
		return "The machine lacks something that the check needs. Name it, and do not change the code to do without it.",
			"Say what a person has to install, start or set."
	}
	return "Begin at the first error and find its cause.", "Look for the cause somewhere else."
}
