package screen

func gemini(Frame, Menu) widget { return widget{} }
