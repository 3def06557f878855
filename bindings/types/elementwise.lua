---@meta

---@class clune.Context
local cl = {}

---@class clune.Array
local Array = {}

---a + b
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.add(a, b) end
Array.add = cl.add

---a - b
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.subtract(a, b) end
Array.subtract = cl.subtract

---a * b
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.multiply(a, b) end
Array.multiply = cl.multiply

---a / b; integers give the default float
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.divide(a, b) end
Array.divide = cl.divide

---a // b, rounded down
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.floor_divide(a, b) end
Array.floor_divide = cl.floor_divide

---a % b, with the sign of b
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.mod(a, b) end
Array.mod = cl.mod

---a ^ b; integers give the default float
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.power(a, b) end
Array.power = cl.power

----a
---@param a clune.Operand
---@return clune.Array
function cl.negative(a) end
Array.negative = cl.negative

---a & b; logical on bools
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.bitwise_and(a, b) end
Array.bitwise_and = cl.bitwise_and

---a | b; logical on bools
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.bitwise_or(a, b) end
Array.bitwise_or = cl.bitwise_or

---a ~ b; logical on bools
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.bitwise_xor(a, b) end
Array.bitwise_xor = cl.bitwise_xor

---~a; logical on bools
---@param a clune.Operand
---@return clune.Array
function cl.invert(a) end
Array.invert = cl.invert

---a << b
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.left_shift(a, b) end
Array.left_shift = cl.left_shift

---a >> b; keeps the sign
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.right_shift(a, b) end
Array.right_shift = cl.right_shift

---Where a < b.
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.lt(a, b) end
Array.lt = cl.lt

---Where a <= b.
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.le(a, b) end
Array.le = cl.le

---Where a > b.
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.gt(a, b) end
Array.gt = cl.gt

---Where a >= b.
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.ge(a, b) end
Array.ge = cl.ge

---Where a equals b.
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.eq(a, b) end
Array.eq = cl.eq

---Where a differs from b.
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.ne(a, b) end
Array.ne = cl.ne

---@param a clune.Operand
---@return clune.Array
function cl.abs(a) end
Array.abs = cl.abs

---@param a clune.Operand
---@return clune.Array
function cl.sign(a) end
Array.sign = cl.sign

---@param a clune.Operand
---@return clune.Array
function cl.sqrt(a) end
Array.sqrt = cl.sqrt

---@param a clune.Operand
---@return clune.Array
function cl.exp(a) end
Array.exp = cl.exp

---exp(a) - 1, exact near 0.
---@param a clune.Operand
---@return clune.Array
function cl.expm1(a) end
Array.expm1 = cl.expm1

---@param a clune.Operand
---@return clune.Array
function cl.log(a) end
Array.log = cl.log

---log(1 + a), exact near 0.
---@param a clune.Operand
---@return clune.Array
function cl.log1p(a) end
Array.log1p = cl.log1p

---@param a clune.Operand
---@return clune.Array
function cl.log2(a) end
Array.log2 = cl.log2

---@param a clune.Operand
---@return clune.Array
function cl.log10(a) end
Array.log10 = cl.log10

---@param a clune.Operand
---@return clune.Array
function cl.sin(a) end
Array.sin = cl.sin

---@param a clune.Operand
---@return clune.Array
function cl.cos(a) end
Array.cos = cl.cos

---@param a clune.Operand
---@return clune.Array
function cl.tan(a) end
Array.tan = cl.tan

---@param a clune.Operand
---@return clune.Array
function cl.asin(a) end
Array.asin = cl.asin

---@param a clune.Operand
---@return clune.Array
function cl.acos(a) end
Array.acos = cl.acos

---@param a clune.Operand
---@return clune.Array
function cl.atan(a) end
Array.atan = cl.atan

---@param y clune.Operand
---@param x clune.Operand
---@return clune.Array
function cl.atan2(y, x) end
Array.atan2 = cl.atan2

---@param a clune.Operand
---@return clune.Array
function cl.sinh(a) end
Array.sinh = cl.sinh

---@param a clune.Operand
---@return clune.Array
function cl.cosh(a) end
Array.cosh = cl.cosh

---@param a clune.Operand
---@return clune.Array
function cl.tanh(a) end
Array.tanh = cl.tanh

---@param a clune.Operand
---@return clune.Array
function cl.erf(a) end
Array.erf = cl.erf

---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.hypot(a, b) end
Array.hypot = cl.hypot

---@param a clune.Operand
---@return clune.Array
function cl.floor(a) end
Array.floor = cl.floor

---@param a clune.Operand
---@return clune.Array
function cl.ceil(a) end
Array.ceil = cl.ceil

---To the nearest whole number; halves go to the even one.
---@param a clune.Operand
---@return clune.Array
function cl.round(a) end
Array.round = cl.round

---@param a clune.Operand
---@return clune.Array
function cl.trunc(a) end
Array.trunc = cl.trunc

---The smaller of each pair; NaN if either is.
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.minimum(a, b) end
Array.minimum = cl.minimum

---The larger of each pair; NaN if either is.
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.maximum(a, b) end
Array.maximum = cl.maximum

---@param a clune.Operand
---@param low? clune.Operand nil for no lower bound
---@param high? clune.Operand nil for no upper bound
---@return clune.Array
function cl.clip(a, low, high) end
Array.clip = cl.clip

---`a` where the condition holds, else `b`.
---@param condition clune.Operand
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.where(condition, a, b) end
Array.where = cl.where

---@param a clune.Operand
---@return clune.Array
function cl.isnan(a) end
Array.isnan = cl.isnan

---@param a clune.Operand
---@return clune.Array
function cl.isinf(a) end
Array.isinf = cl.isinf

---@param a clune.Operand
---@return clune.Array
function cl.isfinite(a) end
Array.isfinite = cl.isfinite

---@param re clune.Operand
---@param im clune.Operand
---@return clune.Array
function cl.complex(re, im) end
Array.complex = cl.complex

---@param a clune.Operand
---@return clune.Array
function cl.real(a) end
Array.real = cl.real

---@param a clune.Operand
---@return clune.Array
function cl.imag(a) end
Array.imag = cl.imag

---@param a clune.Operand
---@return clune.Array
function cl.conj(a) end
Array.conj = cl.conj

---The argument of a complex number, in radians.
---@param a clune.Operand
---@return clune.Array
function cl.angle(a) end
Array.angle = cl.angle

---@param a clune.Operand
---@return clune.Array
function cl.asinh(a) end
Array.asinh = cl.asinh

---@param a clune.Operand
---@return clune.Array
function cl.acosh(a) end
Array.acosh = cl.acosh

---@param a clune.Operand
---@return clune.Array
function cl.atanh(a) end
Array.atanh = cl.atanh

---The cube root.
---@param a clune.Operand
---@return clune.Array
function cl.cbrt(a) end
Array.cbrt = cl.cbrt

---2 to the power of each element.
---@param a clune.Operand
---@return clune.Array
function cl.exp2(a) end
Array.exp2 = cl.exp2

---1 - erf(a), without the loss of digits.
---@param a clune.Operand
---@return clune.Array
function cl.erfc(a) end
Array.erfc = cl.erfc

---The logarithm of the gamma function's magnitude.
---@param a clune.Operand
---@return clune.Array
function cl.lgamma(a) end
Array.lgamma = cl.lgamma

---The magnitude of `a` with the sign of `b`.
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.copysign(a, b) end
Array.copysign = cl.copysign

---The float next to `a` in the direction of `b`.
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.nextafter(a, b) end
Array.nextafter = cl.nextafter

---Whether the sign is set, as it is for -0.
---@param a clune.Operand
---@return clune.Array
function cl.signbit(a) end
Array.signbit = cl.signbit

---@param a clune.Operand
---@return clune.Array
function cl.square(a) end
Array.square = cl.square

---@param a clune.Operand
---@return clune.Array
function cl.reciprocal(a) end
Array.reciprocal = cl.reciprocal

---log(exp(a) + exp(b)), without overflow.
---@param a clune.Operand
---@param b clune.Operand
---@return clune.Array
function cl.logaddexp(a, b) end
Array.logaddexp = cl.logaddexp

---1 / (1 + exp(-a)).
---@param a clune.Operand
---@return clune.Array
function cl.sigmoid(a) end
Array.sigmoid = cl.sigmoid
