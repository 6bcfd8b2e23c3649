package linalg

// Overrelax makes each step of the problems last Set go further, by a share of
// its length. Below one, every step still lowers the objective.
func (s *Sweeper[T]) Overrelax(share float64) {
	for j := range s.k {
		rule := s.rule[j*(s.k+2):][:s.k+2]
		for l := range rule {
			rule[l] *= T(1 + share)
		}
		rule[2+j] -= T(share)
	}
}
