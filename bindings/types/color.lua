---@meta

---@class clune.Context
local cl = {}

---@class clune.Array
local Array = {}

---@alias clune.Colormap "viridis"|"magma"|"gray"|"coolwarm"|"rainbow"|(string|number[])[]|clune.Array

---@class clune.ColorizeOptions
---@field colormap? clune.Colormap
---@field range? number[]|clune.Array The values of the first and last colour; by default the finite extremes.
---@field relief? boolean|number Shade the values as lit terrain; `true` is a height of 1.

---Colours an `{h, w}` array, giving `{h, w, 4}` `uint8`. NaN is transparent. Nothing waits.
---@param a clune.ArrayLike
---@param options? clune.ColorizeOptions
---@return clune.Array
function cl.colorize(a, options) end
Array.colorize = cl.colorize

---The lowest and the highest finite element, as an array of two; zeros if there is none.
---@param a clune.ArrayLike
---@return clune.Array
function cl.finite_range(a) end
Array.finite_range = cl.finite_range

---Converts an image of one to four channels to `{h, w, 4}` `uint8`. Floats run from 0 to 1.
---@param image clune.ArrayLike
---@return clune.Array
function cl.rgba(image) end
Array.rgba = cl.rgba

---A view in perspective. The three directions are at right angles, and of length 1.
---@class clune.Camera
---@field eye clune.Vec
---@field right clune.Vec
---@field up clune.Vec
---@field forward clune.Vec
---@field fov? number The degrees that the picture's height spans; 45 by default.

---@class clune.PointOptions
---@field camera? clune.Camera For `{n, 3}` points.
---@field size? number The diameter; 2 by default.
---@field color? string|number[]|clune.Array `"#rrggbb[aa]"`, `{r, g, b [, a]}` from 0 to 1, or an array with a row a point.
---@field background? clune.Array An image to draw on, which is not changed.

---@class clune.DrawPointsOptions: clune.PointOptions
---@field extent? number[] xmin, xmax, ymin, ymax, for `{n, 2}` points.
---@field shape? number[] The height and width of a black picture, if there is no background.

---Draws the rows of an `{n, 2 or 3}` array as discs whose light adds up, giving `{h, w, 4}` `uint8`.
---@param xy clune.ArrayLike
---@param options clune.DrawPointsOptions
---@return clune.Array
function cl.draw_points(xy, options) end
Array.draw_points = cl.draw_points
