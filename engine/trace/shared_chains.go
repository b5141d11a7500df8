package trace

// SharedChains keeps one copy of the links that chains of causes have in common. Each resumption in a
// real game comes with a whole chain of its own, which a [History] would keep for every entity that it
// has created or disposed. The zero value is ready to use.
type SharedChains struct {
	links map[Cause]*Cause
}

// mostSharedLinks bounds the links that are remembered. Those still in use are then copied once more.
const mostSharedLinks = 4096

// Share returns a chain that equals the given one, and that must not be changed.
func (s *SharedChains) Share(chain *Cause) *Cause {
	if chain == nil {
		return nil
	}
	link := chain.under(s.Share(chain.Outer))
	if shared := s.links[link]; shared != nil {
		return shared
	}
	if s.links == nil || len(s.links) == mostSharedLinks {
		s.links = map[Cause]*Cause{}
	}
	shared := new(link)
	s.links[link] = shared
	return shared
}
