package convnet

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	hardSwishPattern = "Add Clip Mul Div"
	swishPattern     = "Mul Sigmoid Mul"
	layerNormPattern = "ReduceMean Sub Pow ReduceMean Add Sqrt Div Mul Add"
	attentionPattern = "Reshape Transpose Slice Squeeze Mul Slice Squeeze Slice Squeeze Transpose " +
		"MatMul Softmax MatMul Transpose Reshape"
)

type compiler struct {
	rest      []node // not compiled yet
	last      string // the output of the node that was taken last
	constants map[string]constant
	values    map[string]int
	rounding  bool
	network   Network
}

// Load compiles an ONNX model. With rounding, its widest layers run in 16-bit integers.
func Load(model []byte, rounding bool) (*Network, error) {
	c := compiler{
		constants: map[string]constant{}, values: map[string]int{}, rounding: rounding,
		network: Network{lastUse: map[int]int{}},
	}
	for _, n := range parseGraph(model) {
		// What is computed from constants and shapes alone only feeds reshapes, which are not run.
		if n.op == "Shape" || !slices.ContainsFunc(n.inputs, c.varies) {
			c.constants[n.output] = n.value
		} else {
			c.rest = append(c.rest, n)
		}
	}
	if len(c.rest) == 0 {
		return nil, errors.New("not an ONNX model")
	}
	for len(c.rest) > 0 {
		if err := c.compileNext(); err != nil {
			return nil, err
		}
	}
	return &c.network, nil
}

func (c *compiler) varies(name string) bool {
	_, fixed := c.constants[name]
	return !fixed
}

// operand returns the first constant input of a node.
func (c *compiler) operand(n node) []float32 {
	for _, name := range n.inputs {
		if data := c.constants[name].data; len(data) > 0 {
			return data
		}
	}
	return nil
}

// take consumes the next nodes if they are the pattern's operators.
func (c *compiler) take(pattern string) []node {
	ops := strings.Fields(pattern)
	taken := c.rest[:min(len(ops), len(c.rest))]
	if !slices.EqualFunc(taken, ops, func(n node, op string) bool { return n.op == op }) {
		return nil
	}
	c.rest, c.last = c.rest[len(ops):], taken[len(ops)-1].output
	return taken
}

// takeNext is take for nodes that continue from the last one taken.
func (c *compiler) takeNext(pattern string) []node {
	if len(c.rest) == 0 || !slices.Contains(c.rest[0].inputs, c.last) {
		return nil
	}
	return c.take(pattern)
}

// takeOperand consumes the next node if it applies a constant to the last one taken, and returns the constant.
func (c *compiler) takeOperand(op string) []float32 {
	if len(c.rest) == 0 || c.operand(c.rest[0]) == nil {
		return nil
	}
	if taken := c.takeNext(op); taken != nil {
		return c.operand(taken[0])
	}
	return nil
}

func (c *compiler) compileNext() error {
	head := c.rest[0]
	s := step{run: c.operation(head)}
	for _, name := range head.inputs {
		if c.varies(name) {
			s.inputs = append(s.inputs, c.values[name])
		}
	}
	if s.run == nil {
		onlyLayout := slices.Contains([]string{"Reshape", "Transpose", "Squeeze"}, head.op)
		final := len(c.rest) == 0 && (head.op == "Sigmoid" || head.op == "Softmax")
		if !onlyLayout && !final {
			return fmt.Errorf("the operator %s is not supported", head.op)
		}
		c.values[c.last] = s.inputs[0]
		return nil
	}
	for _, value := range s.inputs {
		c.network.lastUse[value] = len(c.network.steps)
	}
	c.network.steps = append(c.network.steps, s)
	c.values[c.last] = len(c.network.steps)
	return nil
}

// operation consumes head and the nodes that fuse with it. It returns nil if they compute nothing that it knows.
func (c *compiler) operation(head node) operation {
	if n := c.take(layerNormPattern); n != nil {
		return layerNorm(c.operand(n[4])[0], c.operand(n[7]), c.operand(n[8]))
	}
	if n := c.take(attentionPattern); n != nil {
		return attention(c.operand(n[4])[0])
	}
	if c.take(swishPattern) != nil {
		return eachValue(func(x float32) float32 { return x * Sigmoid(x) })
	}
	switch c.take(head.op); head.op {
	case "Conv", "ConvTranspose", "MatMul":
		return c.convolution(head)
	case "HardSigmoid":
		slope, offset := head.floats["alpha"], head.floats["beta"]
		return eachValue(func(x float32) float32 { return min(max(slope*x+offset, 0), 1) })
	case "Add":
		return add
	case "Mul":
		return scaleChannels
	case "GlobalAveragePool":
		return func(w *Workspace, in []Tensor) Tensor { return averagePool(w, in[0], in[0].H, in[0].W) }
	case "AveragePool":
		size := head.ints["kernel_shape"]
		return func(w *Workspace, in []Tensor) Tensor { return averagePool(w, in[0], size[0], size[1]) }
	case "Resize":
		return enlarge(int(c.operand(head)[3]))
	case "Concat":
		return concatenate
	}
	return nil
}

// convolution folds into the weights whatever scales and shifts their result, and fuses the activation.
func (c *compiler) convolution(head node) operation {
	f := filterOf(head, c.constants[head.inputs[1]])
	one, zero := []float32{1}, []float32{0}
	if len(head.inputs) > 2 {
		f.rescale(one, c.constants[head.inputs[2]].data)
	}
	for {
		if c.takeNext(hardSwishPattern) != nil {
			f.activation = hardSwish
			if scale := c.takeOperand("Mul"); scale != nil {
				f.activation.scale, f.activation.shift = scale[0], c.takeOperand("Add")[0]
			}
		} else if c.takeNext("Relu") != nil {
			f.activation = relu
		} else if n := c.takeNext("BatchNormalization"); n != nil {
			f.rescale(c.batchNorm(n[0]))
			continue
		} else if shift := c.takeOperand("Add"); shift != nil {
			f.rescale(one, shift)
			continue
		} else if len(c.rest) > 1 && c.rest[1].op != "Sigmoid" { // else the product begins a swish
			if scale := c.takeOperand("Mul"); scale != nil {
				f.rescale(scale, zero)
				continue
			}
		}
		if c.rounding && f.worthRounding() {
			return f.rounded()
		}
		return f.operation()
	}
}

func (c *compiler) batchNorm(n node) (scale, shift []float32) {
	input := func(i int) []float32 { return c.constants[n.inputs[i]].data }
	gain, bias, mean, variance := input(1), input(2), input(3), input(4)
	for i := range gain {
		scale = append(scale, gain[i]/float32(math.Sqrt(float64(variance[i]+n.floats["epsilon"]))))
		shift = append(shift, bias[i]-mean[i]*scale[i])
	}
	return scale, shift
}
