package scan

import (
	"cmp"
	"image"
	"math"
	"slices"
)

const (
	coreThreshold = 76   // of 255: a pixel is in a line's core
	coreAverage   = 0.5  // a core is text
	coreGrowth    = 1.6  // undoes the shrinking that the detector was trained with
	fontShare     = 0.88 // of a region's height
)

// A region is a rectangle, perhaps turned, around one line of text.
type region struct {
	centre         point
	angle          float64 // clockwise
	length, height float64
}

// at returns the point that lies so far along the line and so far below its middle.
func (r region) at(along, below float64) point {
	sin, cos := math.Sincos(r.angle)
	return point{r.centre.x + along*cos - below*sin, r.centre.y + along*sin + below*cos}
}

// offset is the inverse of at.
func (r region) offset(p point) (along, below float64) {
	sin, cos := math.Sincos(r.angle)
	x, y := p.x-r.centre.x, p.y-r.centre.y
	return x*cos + y*sin, y*cos - x*sin
}

func (r region) holds(p point) bool {
	along, below := r.offset(p)
	return math.Abs(along) <= r.length/2 && math.Abs(below) <= r.height/2
}

// elongated reports whether the region is long enough for its angle to mean something.
func (r region) elongated() bool { return r.length > 2.5*r.height }

// aside reports whether the region runs another way than the page, as in a margin or a stamp.
func (r region) aside() bool { return math.Abs(turnBetween(0, r.angle)) > aslant }

func (r region) reversed() region {
	r.angle += math.Pi
	return r
}

// regionsOf finds the lines in the detector's output.
func regionsOf(likelihood *image.Gray) (regions []region) {
	for _, core := range blobsOf(likelihood, coreThreshold, 1) {
		var sum float64
		for _, r := range core.runs {
			sum += shareOf(likelihood, image.Rect(r.left, r.y, r.right, r.y+1)) * float64(r.right-r.left)
		}
		r := enclose(core, axisOf(core))
		if r.length < 3*r.height {
			r = enclose(core, 0)
		}
		if sum/float64(core.area) < coreAverage || min(r.length, r.height) < 3 {
			continue
		}
		growth := coreGrowth * r.length * r.height / (r.length + r.height)
		r.length, r.height = r.length+growth, r.height+growth
		regions = append(regions, r)
	}
	return regions
}

// axisOf returns the angle of a blob's principal axis.
func axisOf(b blob) float64 {
	var x, y, xx, xy, yy float64
	for _, r := range b.runs {
		n, middle, row := float64(r.right-r.left), float64(r.left+r.right)/2, float64(r.y)
		x, y = x+n*middle, y+n*row
		xx, xy, yy = xx+n*(middle*middle+n*n/12), xy+n*middle*row, yy+n*row*row
	}
	n := float64(b.area)
	return math.Atan2(2*(xy-x*y/n), xx-x*x/n-yy+y*y/n) / 2
}

func enclose(b blob, angle float64) region {
	r := region{angle: angle}
	first, last, top, bottom := math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	for _, run := range b.runs {
		for _, x := range []int{run.left, run.right - 1} {
			along, below := r.offset(point{float64(x) + 0.5, float64(run.y) + 0.5})
			first, last, top, bottom = min(first, along), max(last, along), min(top, below), max(bottom, below)
		}
	}
	return region{r.at((first+last)/2, (top+bottom)/2), angle, last - first, bottom - top}
}

// fontSize returns the size that the given share of the text, by length, does not exceed. It is 0 for no text.
func fontSize(regions []region, share float64) float64 {
	regions = slices.SortedFunc(slices.Values(regions), func(a, b region) int { return cmp.Compare(a.height, b.height) })
	var rest float64
	for _, r := range regions {
		rest += share * r.length / r.height
	}
	for _, r := range regions {
		if rest -= r.length / r.height; rest <= 0 {
			return fontShare * r.height
		}
	}
	return 0
}
