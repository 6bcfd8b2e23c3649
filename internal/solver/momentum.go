package solver

// Momentum schedules the weight of extrapolation, after Ang and Gillis (2019):
// it grows while steps succeed, and a failed step sets it back and lowers its
// ceiling. The first step, and the one after a failure, have none. So does
// every step of the zero value.
type Momentum struct {
	weight, ceiling, growth float64
	moving                  bool
}

// NewMomentum starts at the given weight, and multiplies it by growth after each success.
func NewMomentum(weight, growth float64) Momentum {
	return Momentum{weight: weight, ceiling: 1, growth: growth}
}

// Weight returns how far the next step carries on past its plain update, as a share of that update's move.
func (m *Momentum) Weight() float64 {
	if !m.moving {
		return 0
	}
	return m.weight
}

// Accept records a step that was kept.
func (m *Momentum) Accept() {
	if m.moving {
		m.weight, m.ceiling = min(m.ceiling, m.weight*m.growth), min(1, m.ceiling*1.01)
	}
	m.moving = true
}

// Restart records a step that went uphill.
func (m *Momentum) Restart() {
	m.weight, m.ceiling, m.moving = m.weight/1.5, m.weight, false
}
