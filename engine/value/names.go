package value

// Names numbers names from 0, in the order in which they are added. Finding a name costs
// a fraction of a look-up in a map, which is why fields and types are found through it
// at every access. The zero Names is empty, and ready for use.
type Names struct {
	names []string
	// bySlot holds 1 + the number of the first name that has each slot, or 0 if none has it.
	bySlot [64]int32
	// others holds the numbers of the names whose slots were taken.
	others map[string]int
}

// slotOf is a hash that reads only the ends of a name.
func slotOf(name string) uint8 {
	if name == "" {
		return 0
	}
	return (uint8(len(name)) + 7*name[0] + 29*name[len(name)-1]) % 64
}

// Find returns the number of a name, or -1 if it has none.
func (n *Names) Find(name string) int {
	if first := int(n.bySlot[slotOf(name)]) - 1; first < 0 || n.names[first] == name {
		return first
	}
	if number, found := n.others[name]; found {
		return number
	}
	return -1
}

// Add returns the number of a name, which is the next one if the name is new.
func (n *Names) Add(name string) int {
	if number := n.Find(name); number >= 0 {
		return number
	}
	number := len(n.names)
	n.names = append(n.names, name)
	if first := &n.bySlot[slotOf(name)]; *first == 0 {
		*first = int32(number) + 1
		return number
	}
	if n.others == nil {
		n.others = map[string]int{}
	}
	n.others[name] = number
	return number
}

// Name takes a number that [Names.Add] has returned.
func (n *Names) Name(number int) string { return n.names[number] }
