package evidence

import (
	"encoding/xml"
	"slices"
	"strings"
)

type junitCase struct {
	Name     string         `xml:"name,attr"`
	Class    string         `xml:"classname,attr"`
	File     string         `xml:"file,attr"`
	Line     string         `xml:"line,attr"`
	Failures []junitProblem `xml:"failure"`
	Errors   []junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

var (
	javaFrame        = lazy(`^ +at (?:[\w.]+/)?([\w.$<>]+)\((\w+\.(?:java|kt|scala)):(\d+)\)`)
	javaLibrary      = lazy(`^(java|javax|jdk|sun|kotlin|scala|junit|org\.(junit|opentest4j|apache\.maven|gradle))\.`)
	wrappedAssertion = lazy(`^ *cause: AssertionError`)
	anyFrame         = lazy(`^ +at `)
)

// readJUnit reads a report as far as it is well formed. The lines of its
// findings all have the number of the line where their test case starts.
func readJUnit(report string, p *project) []finding {
	start := strings.Index(report, "<testsuite")
	if start < 0 {
		return nil
	}
	skipped := strings.Count(report[:start], "\n")
	// Runners leave colour in messages, and XML forbids the escape character.
	decoder := xml.NewDecoder(strings.NewReader(strings.ReplaceAll(report[start:], "\x1b", escapeStandIn)))
	var found []finding
	for {
		token, err := decoder.Token()
		if err != nil {
			return found
		}
		element, ok := token.(xml.StartElement)
		if !ok || element.Name.Local != "testcase" {
			continue
		}
		number, _ := decoder.InputPos()
		var c junitCase
		if decoder.DecodeElement(&c, &element) != nil {
			return found
		}
		if len(c.Failures)+len(c.Errors) > 0 {
			found = append(found, c.finding(skipped+number, p))
		}
	}
}

const escapeStandIn = "\u241b"

func (c junitCase) finding(number int, p *project) finding {
	problem := slices.Concat(c.Failures, c.Errors)[0]
	body := split(strings.ReplaceAll(problem.Message+"\n"+problem.Text, escapeStandIn, "\x1b"))
	if len(body) == 0 {
		body = []line{{text: "failed: " + c.Name}}
	}
	for i := range body {
		body[i].number = number
	}
	f, python := readPytestReport(body)
	if python {
		f.test = c.pytestName(f.places, p)
	} else {
		f = c.plainFinding(body, p)
	}
	f.tool = "junit"
	return f
}

func (c junitCase) plainFinding(body []line, p *project) finding {
	f := finding{test: strings.TrimSpace(c.Name), message: body[:1+len(anyFrame.before(body[1:]))]}
	if class := strings.TrimSpace(c.Class); class != "" && class != "test" && class != f.test {
		f.test = class + "." + f.test
	}
	// The message attribute often leaves out the exception's type.
	f.category = raised(f.message[max(thrown.index(f.message), 0):])
	if len(c.Failures) > 0 && thrown.index(f.message) < 0 || wrappedAssertion.index(body) >= 0 {
		f.category = TestAssertion
	}
	for _, l := range body {
		if m := javaFrame.groups(l.text); m != nil {
			if !javaLibrary.in(m[1]) {
				f.places = append(f.places, place(m[2], m[3]))
			}
		} else if frames := nodeFrame.places([]line{l}); len(frames) > 0 {
			f.places = append(f.places, frames...)
		} else if at, ok := mentioned(l.text, p); ok {
			f.places = append(f.places, at)
		}
	}
	if c.File != "" {
		f.places = append(f.places, place(c.File, c.Line))
	}
	return f
}

// pytestName turns the class tests.test_cart.TestAdd back into the start of a
// name that pytest prints, tests/test_cart.py::TestAdd.
func (c junitCase) pytestName(places []Place, p *project) string {
	if c.Class == "" {
		return "" // a file that could not be collected
	}
	for _, at := range places {
		file := p.relative(at.File)
		module := strings.ReplaceAll(strings.TrimSuffix(file, ".py"), "/", ".")
		if classes, ok := strings.CutPrefix(c.Class+".", module+"."); ok {
			return file + "::" + strings.ReplaceAll(classes, ".", "::") + c.Name
		}
	}
	return c.Class + "." + c.Name
}
