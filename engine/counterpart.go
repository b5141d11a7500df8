package engine

// A Counterpart is what a type's declaration says about the C# class that it stands for.
type Counterpart struct {
	// Class is the full name, such as "ET.Server.Mail". It is empty for a type that
	// stands for no known class.
	Class string
	// Discriminator is the _t that ET writes, if that is not the type's name.
	Discriminator string
	// KeepsUnknown is set if the class keeps the keys that it has no member for, as under
	// BsonExtraElements.
	KeepsUnknown bool
}

// Counterpart returns what [TypeTools.SetCounterpart] was last given.
func (tools TypeTools) Counterpart() Counterpart { return tools.typ.counterpart }

// SetCounterpart says which class the type stands for. It changes how documents are
// checked and where they are stored, and nothing about the type's entities.
func (tools TypeTools) SetCounterpart(c Counterpart) { tools.typ.counterpart = c }
