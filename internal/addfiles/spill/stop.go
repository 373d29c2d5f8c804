package spill

// StopWhen has every space of the family fail to keep more once stopped returns an error. Nil ends that.
// It is how a time limit reaches the stages that know no context.
func (s *Space) StopWhen(stopped func() error) {
	if stopped == nil {
		s.root.stopped.Store(nil)
		return
	}
	s.root.stopped.Store(&stopped)
}

// Stopped returns that error, for long work that keeps nothing.
func (s *Space) Stopped() error {
	if stopped := s.root.stopped.Load(); stopped != nil {
		return (*stopped)()
	}
	return nil
}
