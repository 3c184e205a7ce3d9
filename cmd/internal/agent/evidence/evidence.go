// Package evidence reads what a failed check printed: the error, the failing
// tests, the places in the code and one category. It is pure. It runs nothing,
// reads no file and knows no history, so it never calls a failure a regression.
package evidence

import "strconv"

// A Category is the one kind that a failure is of.
type Category string

// The categories. Each comment gives the signal by which Extract knows it.
const (
	// TestAssertion is a test that ran and said that its check did not hold.
	TestAssertion Category = "TEST_ASSERTION"
	// Regression is a test that passed before. No output shows that.
	Regression Category = "REGRESSION"
	// BuildError is code that cannot be parsed, resolved or linked.
	BuildError Category = "BUILD_ERROR"
	// TypeError is a value of the wrong type, to a compiler or at run time.
	// Using a nil value is a RuntimeError, whatever the language calls it.
	TypeError Category = "TYPE_ERROR"
	// LintViolation is a rule broken by code that is otherwise valid.
	LintViolation Category = "LINT_VIOLATION"
	// RuntimeError is a panic, an uncaught exception, a signal, a race or a hang.
	RuntimeError Category = "RUNTIME_ERROR"
	// LogicError is a wrong result that no assertion caught: an example, a
	// doctest, a snapshot or a golden file that differs.
	LogicError Category = "LOGIC_ERROR"
	// IntegrationError is code at odds with a database schema: a table or a
	// column that is not there.
	IntegrationError Category = "INTEGRATION_ERROR"
	// EnvironmentError is something that the machine lacks: a program, a
	// third-party module, a service, a variable, space or a permission.
	EnvironmentError Category = "ENVIRONMENT_ERROR"
)

// A Place is a line of a file. File is relative to Check.Dir if it lies below it.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Place) String() string { return p.File + ":" + strconv.Itoa(p.Line) }

// A Check is one run of a verify command.
type Check struct {
	Output   string // stdout and stderr together, as the program wrote them
	ExitCode int
	JUnit    []byte // the report that the run wrote, if any
	Dir      string // where it ran
	Temp     string // its TMPDIR, if it had one
	// Files are the project's, relative to Dir. They tell a misspelt import of
	// its own from a missing dependency. Without them, Extract goes by the
	// paths in the output.
	Files []string
}

// A Failure is what a check says went wrong. Its lists are never nil.
type Failure struct {
	Tool       string   `json:"tool"` // whose format it was in; empty if nobody's
	Category   Category `json:"category"`
	Error      string   `json:"error"`      // the first error, in the tool's words
	Tests      []string `json:"tests"`      // as their runner names them
	Places     []Place  `json:"places"`     // the project's first, and no library's
	Assertions []string `json:"assertions"` // what each failed assertion said
	Lines      []string `json:"lines"`      // the telling lines, as "NUMBER:text"

	dir, temp string // the Check's
}
