package probe

import (
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

// A Survey is what a game's compiled code shows without being started. It holds facts
// only. Names are full C# names, such as "ET.Outer+Inner" or "ET.IAwake<System.Int32>".
type Survey struct {
	// Assemblies are the paths of Model and Hotfix.
	Assemblies [2]string
	// Release is 6, 7 or 8.
	Release int
	// Classes are the entity classes, with Entity itself, in ET's order.
	Classes []*Class
	// Installed are the rows of ET's tables, in their order.
	Installed []*trace.System
	// Callees are the classes of all systems and handlers, whether or not a table has them, and
	// all others that ET can find by an attribute.
	Callees []*Callee
	// SceneKinds are the members of the enum SceneType.
	SceneKinds []EnumMember
	// Roots are the classes that the code gives to DBComponent as type arguments.
	Roots []string
	// HasDriver is set if the game uses MongoDB's driver. Without it, no member is stored.
	HasDriver bool
	// RegisterFailure is what the game's set-up of the driver has thrown.
	RegisterFailure string
}

// An EnumMember is one of an enum's names.
type EnumMember struct {
	Name  string
	Value int64
}

// A Callee is a class that ET could call, or look up.
type Callee struct {
	Name, Base string
	// Interfaces are those of ET's that it implements.
	Interfaces []string
	// Attributes are those that derive from BaseAttribute.
	Attributes []string
	Generic    bool
	// Source is zero without a PDB.
	Source source.Place
	// Failure is what its constructor has thrown. The tables were then built without it.
	Failure string
}

// A Class is an entity class.
type Class struct {
	trace.Type
	Generic bool
	// Discriminator is its _t. It is empty if the driver has not mapped the class.
	Discriminator string
	// KeepsUnknown is set if a member is marked BsonExtraElements.
	KeepsUnknown bool
	// Failure is why the driver cannot map it. Then none of its members is stored.
	Failure string
	// Candidates are the members that are declared so as to be stored, whether or not the driver can.
	Candidates []Candidate
	// Members are those beyond Entity's own: the stored ones in their order, and then the other fields.
	Members []Member
}

// A Candidate is a member's name, and the key that an attribute gives it, or else the name again.
type Candidate struct{ Name, Key string }

// A Member is a field or a property.
type Member struct {
	Name string
	Form *Form
	// Exposed is false for a field that is neither public nor marked BsonElement.
	Exposed bool
	Initial Initial

	// The rest is for a member that is Stored.
	Stored                                  bool
	Key                                     string
	ReadOnly, IgnoreIfNull, IgnoreIfDefault bool
	// Default is what IgnoreIfDefault leaves out. If HasDefault, a missing key is read as it.
	Default    Initial
	HasDefault bool
}

// An Initial is a member's first value.
type Initial struct {
	Origin Origin
	// Text is a [Constant]: a string itself, or else a number, also for a bool, a char or an enum.
	Text string
}

// An Origin says where a first value comes from.
type Origin byte

// The origins, as in Initializers.cs.
const (
	Zero     Origin = iota // also null
	Constant               // a literal
	New                    // a constructor without arguments
	Computed               // any other code
)

// A Form is a C# type, together with the serializer that it has in some place. It may contain itself.
type Form struct {
	Type     string
	Category Category
	// IsValue is set for a value type, and Constructible unless it is a class without a constructor that takes nothing.
	IsValue, Constructible bool
	// Abstract is also set for an interface.
	Abstract bool
	// Serializer is empty if it is not stored. BuiltIn is set if that class is the driver's.
	Serializer string
	BuiltIn    bool
	// Representation is a BsonType, or for a dictionary a DictionaryRepresentation.
	Representation string
	// Failure is what the driver has thrown when it was asked for the parts or members.
	Failure string
	// Parts are an enum's integer type, a nullable's value, a list's item, a dictionary's key and value, or a tuple's items.
	Parts []*Form
	// Members are the stored ones of a class, or the fields of a struct whose serializer is the game's.
	Members []Member
	// Names are those of a stored enum.
	Names []EnumMember

	// The rest is for a stored [PlainClass].
	Discriminator string
	// KnownByName is set if a game that has just started can find the class by its Discriminator.
	KnownByName bool
	// Subclasses are all below it, or that implement it, of which there can be objects.
	Subclasses []*Form
}

// A Category is a kind of C# type.
type Category byte

// The categories, as in Forms.cs.
const (
	Primitive Category = iota // also a string
	Enum
	Nullable
	List // any collection but a dictionary
	Dictionary
	Tuple
	Struct
	PlainClass // or an interface of the game's
	EntityClass
	Other // such as object or a delegate
)
