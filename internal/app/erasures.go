package app

func init() {
	parts = append(parts, part{start: func(s *Service) error {
		s.Go(s.Engine.FinishErasures)
		return nil
	}})
}
