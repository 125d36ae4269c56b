package scan

import (
	"image"
	"math"
	"slices"

	"countersign/documents/layout"
	"countersign/evidence/document"
	"countersign/models/ocr"
)

// A frame is a view of a picture in which its text is level.
type frame struct {
	picture       point   // its width and height
	sin, cos      float64 // of the text's angle in the picture, clockwise
	fan           float64 // how much the lines' slope grows with each pixel down the page, as in a photo from aside
	scale         float64 // the frame's pixels to one of the picture's
	width, height int
}

// frameOf returns a frame that holds the whole picture at the given scale, or less if it would exceed maxPixels.
func frameOf(picture point, angle, fan, scale, maxPixels float64) frame {
	const maxSide = 8000 // a sliver's other side is rounded up, which adds pixels
	f := frame{picture: picture, fan: fan}
	f.sin, f.cos = math.Sincos(angle)
	width := picture.x*math.Abs(f.cos) + picture.y*math.Abs(f.sin)
	height := picture.x*math.Abs(f.sin) + picture.y*math.Abs(f.cos)
	f.scale = min(scale, math.Sqrt(maxPixels/(width*height)), maxSide/max(width, height))
	roundUp := func(side float64) int { return (int(side*f.scale)/ocr.SideUnit + 1) * ocr.SideUnit }
	f.width, f.height = roundUp(width), roundUp(height)
	return f
}

func (f *frame) toPicture(p point) point {
	x, y := (p.x-float64(f.width)/2)/f.scale, (p.y-float64(f.height)/2)/f.scale
	y += f.fan * x * y
	return point{f.picture.x/2 + x*f.cos - y*f.sin, f.picture.y/2 + x*f.sin + y*f.cos}
}

func (f *frame) view(p pyramid) *image.Gray {
	return p.sample(f.width, f.height, 1/f.scale, f.toPicture)
}

// reverse turns the frame upside down, together with its view and the regions in it.
func (f *frame) reverse(view *image.Gray, regions []region) {
	f.sin, f.cos, f.fan = -f.sin, -f.cos, -f.fan
	slices.Reverse(view.Pix)
	for i, r := range regions {
		regions[i].centre = point{float64(f.width) - r.centre.x, float64(f.height) - r.centre.y}
	}
}

// line cuts a region out of the picture itself, which may be sharper than the frame.
func (f *frame) line(p pyramid, r region) *image.Gray {
	step := r.height / ocr.LineHeight
	corner := r.at(-r.length/2, -r.height/2)
	sin, cos := math.Sincos(r.angle)
	return p.sample(max(int(r.length/step), 1), ocr.LineHeight, step/f.scale, func(p point) point {
		return f.toPicture(point{corner.x + (p.x*cos-p.y*sin)*step, corner.y + (p.x*sin+p.y*cos)*step})
	})
}

// place returns the box on the picture that holds a rectangle of the frame.
func (f *frame) place(r layout.Rect) document.Box {
	around := layout.Rect{Left: math.Inf(1), Top: math.Inf(1), Right: math.Inf(-1), Bottom: math.Inf(-1)}
	for _, corner := range []point{{r.Left, r.Top}, {r.Right, r.Top}, {r.Left, r.Bottom}, {r.Right, r.Bottom}} {
		p := f.toPicture(corner)
		around = around.Union(layout.Rect{Left: p.x, Top: p.y, Right: p.x, Bottom: p.y})
	}
	return layout.BoxOf(around, f.picture.x, f.picture.y)
}

// turnBetween returns the angle from a to b, taking no account of which way either points.
func turnBetween(a, b float64) float64 { return math.Remainder(b-a, math.Pi) }

// prevailing returns the elongated regions that run the way most of the text does, with their angles all close.
func prevailing(regions []region) (agreeing []region) {
	const tolerance = 12 * math.Pi / 180
	var most float64
	for degrees := 0.0; degrees < 180; degrees += 4 {
		var near []region
		var length float64
		angle := turnBetween(0, degrees*math.Pi/180)
		for _, r := range regions {
			if turn := turnBetween(angle, r.angle); r.elongated() && math.Abs(turn) < tolerance {
				r.angle = angle + turn
				near, length = append(near, r), length+r.length*(1-math.Abs(turn))
			}
		}
		if length > most {
			agreeing, most = near, length
		}
	}
	return agreeing
}

// fitSlope returns the lines' angle at the frame's middle, and its change with each of the picture's pixels down
// the page. The change is 0 unless the lines clearly show one. A long line's angle is much surer than a short one's.
func (f *frame) fitSlope(lines []region) (angle, fan float64) {
	page := region{centre: point{float64(f.width) / 2, float64(f.height) / 2}, angle: lines[0].angle}
	var n, y, a, yy, ya, aa float64
	for _, r := range lines {
		_, below := page.offset(r.centre)
		slenderness := r.length / r.height
		w := slenderness * slenderness * slenderness
		below /= f.scale
		n, y, a = n+w, y+w*below, a+w*r.angle
		yy, ya, aa = yy+w*below*below, ya+w*below*r.angle, aa+w*r.angle*r.angle
	}
	spread, together, scatter := yy-y*y/n, ya-y*a/n, aa-a*a/n
	const strongest = 0.4 // radians from the top of the picture to its bottom
	fan = together / spread
	if explained := fan * together / scatter; len(lines) >= 6 && explained > 0.5 &&
		math.Abs(fan)*max(f.picture.x, f.picture.y) < strongest {
		return (a - fan*y) / n, fan
	}
	return a / n, 0
}
