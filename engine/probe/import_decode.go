package probe

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

// The kinds of records that only an import has, as in Facts.cs.
const (
	doneFact = 200 + iota
	failedFact
	calleeFact
	constructingFact
	sceneKindFact
	driverFact
	formFact
	entityFact
	memberFact
	enumMemberFact
	rootFact
)

// The activities that can fail, as in Facts.cs.
const (
	whileImporting = iota
	whileConstructing
	whileRegistering
)

// A surveyor turns records into a [Survey].
type surveyor struct {
	survey Survey
	tables *decoder
	types  map[string]trace.Type
	// Records refer to these by numbers, which the two share.
	forms   map[int]*Form
	classes map[int]*Class

	// constructing is the class whose constructor is running, if any.
	constructing *Callee
	done         bool
	// failure is the first reason that there can be no survey.
	failure error
}

func newSurveyor() *surveyor {
	s := &surveyor{types: map[string]trace.Type{}, forms: map[int]*Form{}, classes: map[int]*Class{}}
	s.tables = newDecoder(s.takeEvent)
	return s
}

func (s *surveyor) takeEvent(e *trace.Event) {
	switch e.Kind {
	case trace.TablesReplaced:
		s.survey.Release, _ = strconv.Atoi(strings.TrimPrefix(e.Rules.Profile, "et")) // the decoder has written it
	case trace.TypeDefined:
		s.types[e.Type.Name] = *e.Type
	case trace.SystemInstalled:
		s.survey.Installed = append(s.survey.Installed, e.Installed)
	default:
	}
}

func (s *surveyor) decode(record []byte) error {
	f := &fields{rest: record}
	switch f.byte() {
	case problemRecord:
		// The others are about rewriting, which an import does without.
		if problem(f.byte()) == noTable {
			s.fail(notET("table " + f.text()))
		}
		return nil
	case doneFact:
		s.done = true
	case failedFact:
		s.readFailure(f)
	case calleeFact:
		s.survey.Callees = append(s.survey.Callees, &Callee{
			Name: f.text(), Base: f.text(), Interfaces: f.texts(), Attributes: f.texts(),
			Generic: f.flag(), Source: source.Place{File: f.text(), Line: f.int()},
		})
	case constructingFact:
		s.constructing = s.callee(f.text())
	case sceneKindFact:
		s.survey.SceneKinds = append(s.survey.SceneKinds, readEnumMember(f))
	case enumMemberFact:
		form := s.form(f.int())
		form.Names = append(form.Names, readEnumMember(f))
	case rootFact:
		s.survey.Roots = append(s.survey.Roots, f.text())
	case driverFact:
		s.survey.HasDriver = true
	case formFact:
		s.readForm(f)
	case entityFact:
		s.readClass(f)
	case memberFact:
		s.readMember(f)
	default:
		return s.tables.decode(record)
	}
	if f.damaged || len(f.rest) > 0 {
		return errDamaged
	}
	return nil
}

func (s *surveyor) fail(err error) {
	if s.failure == nil {
		s.failure = err
	}
}

func notET(missing string) error {
	return fmt.Errorf("it has no %s, so it is not ET 6, 7 or 8, or is a fork that has renamed that", missing)
}

// callee looks from the end, where the one that is wanted usually is. It returns nil if there is none.
func (s *surveyor) callee(name string) *Callee {
	if name == "" {
		return nil
	}
	for _, c := range slices.Backward(s.survey.Callees) {
		if c.Name == name {
			return c
		}
	}
	return nil
}

func (s *surveyor) readFailure(f *fields) {
	activity, subject, exception, message, missingAssembly := f.byte(), f.text(), f.text(), f.text(), f.text()
	thrown := exception + ": " + strings.TrimSpace(message)
	switch {
	case missingAssembly != "":
		s.fail(fmt.Errorf("its code needs %s.dll, which is not there, or is an older version; give the folder that the server runs from", missingAssembly))
	case activity == whileConstructing && s.callee(subject) != nil:
		s.callee(subject).Failure = thrown
	case activity == whileRegistering:
		s.survey.RegisterFailure = subject + ".Init throws " + thrown
	case activity == whileImporting && exception == "MissingMemberException":
		s.fail(notET(message))
	default:
		s.fail(fmt.Errorf("loading its classes and building its tables throws %s%s", thrown, hintFor(exception, message)))
	}
}

// hintFor names the usual cause of an exception that ends an import.
func hintFor(exception, message string) string {
	switch {
	case slices.Contains([]string{"TypeLoadException", "MissingMethodException", "MissingFieldException"}, exception):
		return "\nits assemblies seem to come from different builds, as when Hotfix is older than Model; build the whole server again"
	case strings.Contains(message, "duplicate"):
		return "\ntwo timers or invokers have that key in their [Invoke], so the game cannot start either; give each its own"
	}
	return ""
}

func readEnumMember(f *fields) EnumMember {
	name, digits := f.text(), f.text()
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil { // the enum is unsigned
		bits, _ := strconv.ParseUint(digits, 10, 64)
		number = int64(bits)
	}
	return EnumMember{name, number}
}

// form gives the form of a number, which its own record may fill in later.
func (s *surveyor) form(number int) *Form {
	if s.forms[number] == nil {
		s.forms[number] = &Form{Category: Other}
	}
	return s.forms[number]
}

func (s *surveyor) readForm(f *fields) {
	form := s.form(f.int())
	*form = Form{
		Type: f.text(), Category: Category(f.byte()), IsValue: f.flag(), Abstract: f.flag(), Constructible: f.flag(),
		Serializer: f.text(), BuiltIn: f.flag(), Representation: f.text(), Failure: f.text(),
		Discriminator: f.text(), KnownByName: f.flag(), Parts: s.readForms(f), Subclasses: s.readForms(f),
		Members: form.Members,
	}
}

func (s *surveyor) readForms(f *fields) (forms []*Form) {
	for range f.count() {
		forms = append(forms, s.form(f.int()))
	}
	return forms
}

func (s *surveyor) readClass(f *fields) {
	number, name := f.int(), f.text()
	class := &Class{Type: s.types[name], Generic: f.flag(), Discriminator: f.text(), KeepsUnknown: f.flag(), Failure: f.text()}
	for range f.count() {
		class.Candidates = append(class.Candidates, Candidate{Name: f.text(), Key: f.text()})
	}
	s.classes[number] = class
	if class.Name != "" { // it is in ET's table
		s.survey.Classes = append(s.survey.Classes, class)
	}
}

func (s *surveyor) readMember(f *fields) {
	owner := f.int()
	member := Member{
		Form: s.form(f.int()), Name: f.text(), Exposed: f.flag(), Stored: f.flag(), Key: f.text(),
		ReadOnly: f.flag(), IgnoreIfNull: f.flag(), IgnoreIfDefault: f.flag(), HasDefault: f.flag(),
		Initial: Initial{Origin(f.byte()), f.text()}, Default: Initial{Origin(f.byte()), f.text()},
	}
	if class := s.classes[owner]; class != nil {
		class.Members = append(class.Members, member)
	} else {
		s.form(owner).Members = append(s.form(owner).Members, member)
	}
}
