package value

// AsDictionary reads a list whose items are [key, value] or {k: key, v: value}, which are
// ET's other layouts of a dictionary, as a dict. It returns any other value unchanged.
func (v Value) AsDictionary() Value {
	if v.Kind() != KindList {
		return v
	}
	entries := make([]Pair, len(v.Items()))
	for i, item := range v.Items() {
		switch parts, named := item.Items(), item.Pairs(); {
		case len(parts) == 2:
			entries[i] = Pair{Key: parts[0], Value: parts[1]}
		case len(named) == 2 && named[0].Key.Text() == "k" && named[1].Key.Text() == "v":
			entries[i] = Pair{Key: named[0].Value, Value: named[1].Value}
		case len(named) == 2 && named[0].Key.Text() == "v" && named[1].Key.Text() == "k":
			entries[i] = Pair{Key: named[1].Value, Value: named[0].Value}
		default:
			return v
		}
	}
	return Dict(entries)
}

// Entries is for a list that no declaration describes. It could be a dictionary if it is laid
// out as one, with distinct integers or strings for keys. An empty list could be.
func (v Value) Entries() (entries []Pair, couldBeDictionary bool) {
	dict := v.AsDictionary()
	if v.Kind() != KindList || dict.Kind() != KindDict {
		return nil, false
	}
	seen := make(map[string]bool, len(dict.Pairs()))
	for _, p := range dict.Pairs() {
		key := p.Key.String()
		if seen[key] || !p.Key.IsInt() && p.Key.Kind() != KindString {
			return nil, false
		}
		seen[key] = true
	}
	return dict.Pairs(), true
}
