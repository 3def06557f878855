---@meta clune.view

---@class clune.view
local view = {}

---Made by `view.point`, `slider`, `toggle`, `choice`, `button`, `color` or `orbit`.
---@class clune.Parameter

---A point that is dragged on the picture, read as `.x` and `.y`.
---@param name string
---@param place? number[]
---@param options? { min: number[]?, max: number[]? } The corners of the box that it stays in.
---@return clune.Parameter
function view.point(name, place, options) end

---A colour, read as the list `{r, g, b}` from 0 to 1.
---@param name string
---@param color? number[]|string
---@return clune.Parameter
function view.color(name, color) end

---@class clune.OrbitOptions
---@field distance? number From the eye to the target; 5 by default.
---@field target? number[]|clune.Vec
---@field yaw? number Degrees about the y axis; at 0 the eye looks along -z.
---@field pitch? number Degrees above the target; 20 by default.
---@field fov? number The degrees that the picture's height spans; 45 by default.

---What `view.orbit` reads as. A demo may write to `yaw`, `pitch`, `distance` and `target`.
---@class clune.Orbit: clune.Camera
---@field target clune.Vec
---@field yaw number
---@field pitch number
---@field distance number
---@field fov number

---A camera that the mouse turns about a target, with y upward.
---@param name string
---@param options? clune.OrbitOptions
---@return clune.Parameter
function view.orbit(name, options) end

---@class clune.SliderOptions
---@field min? number
---@field max? number
---@field step? number With an integer step and whole ends, the value is a Lua integer.
---@field log? boolean

---@param name string
---@param value number
---@param options? clune.SliderOptions
---@return clune.Parameter
function view.slider(name, value, options) end

---@param name string
---@param on? boolean
---@return clune.Parameter
function view.toggle(name, on) end

---One of a list of strings or numbers; at first, the first.
---@param name string
---@param list (string|number)[]
---@return clune.Parameter
function view.choice(name, list) end

---True for one draw after a click.
---@param name string
---@return clune.Parameter
function view.button(name) end

---Made by `view.line`, `scatter`, `bars`, `image`, `contour` or `arrows`.
---@class clune.Layer

---Made by `view.plot` or `view.grid`.
---@class clune.Figure

---@alias clune.Drawable clune.ArrayLike|clune.Figure|clune.Layer
---@alias clune.Color string|number[] A name, `"#rrggbb[aa]"` or `{r, g, b [, a]}` from 0 to 1.
---@alias clune.Theme "dark"|"light"

---@class clune.LayerOptions
---@field label? string For the legend, or for the colour bar if that is this layer's.
---@field color? clune.Color|clune.ArrayLike For a scatter, also a value for each point.
---@field width? number Of a line, in points; of a bar, along x.
---@field size? number The diameter of dots, or a factor for the length of arrows.
---@field extent? number[] xmin, xmax, ymin, ymax of a field.
---@field colormap? clune.Colormap
---@field range? number[] The ends of the colour map.
---@field relief? boolean|number
---@field smooth? boolean
---@field levels? number|number[] About how many contours, or their values.

---A line, with gaps at NaN. Without `x` it runs from 1.
---@param x clune.ArrayLike
---@param y clune.ArrayLike
---@param options? clune.LayerOptions
---@return clune.Layer
---@overload fun(y: clune.ArrayLike, options?: clune.LayerOptions): clune.Layer
function view.line(x, y, options) end

---@param x clune.ArrayLike
---@param y clune.ArrayLike
---@param options? clune.LayerOptions
---@return clune.Layer
function view.scatter(x, y, options) end

---Bars from 0. `x` may be a list of names.
---@param x clune.ArrayLike|string[]
---@param y clune.ArrayLike
---@param options? clune.LayerOptions
---@return clune.Layer
---@overload fun(y: clune.ArrayLike, options?: clune.LayerOptions): clune.Layer
function view.bars(x, y, options) end

---An `{h, w}` array in colour, or an image.
---@param a clune.ArrayLike
---@param options? clune.LayerOptions
---@return clune.Layer
function view.image(a, options) end

---@param a clune.ArrayLike
---@param options? clune.LayerOptions
---@return clune.Layer
function view.contour(a, options) end

---An arrow for each element that there is room for: `u` along x, and `v` along y.
---@param u clune.ArrayLike
---@param v clune.ArrayLike
---@param options? clune.LayerOptions
---@return clune.Layer
function view.arrows(u, v, options) end

---@class clune.PlotParts
---@field [integer] clune.Layer|false
---@field title? string
---@field xlabel? string
---@field ylabel? string
---@field xlog? boolean
---@field ylog? boolean
---@field xrange? number[]
---@field yrange? number[]

---@param parts clune.PlotParts
---@return clune.Figure
function view.plot(parts) end

---@param cells { columns: number?, [integer]: clune.Array|clune.Figure|clune.Layer|false }
---@return clune.Figure
function view.grid(cells) end

---@class clune.Mouse
---@field x number In the extent.
---@field y number
---@field dx number Its motion since the last frame, in the same units.
---@field dy number
---@field column integer Of the array shown, from 1; never outside it.
---@field row integer
---@field down boolean The left button, unless a widget or the pan has the mouse.
---@field right boolean The right button, for a demo with `mouse = true`.
---@field wheel number Steps away from the user since the last frame, for a demo with `mouse = true`.

---@class clune.Frame
---@field params table<string, any>
---@field width integer In pixels.
---@field height integer
---@field extent number[] xmin, xmax, ymin, ymax of what is in view; y grows upward.
---@field index integer From 1.
---@field time number
---@field dt number Seconds since the last frame, at most 0.1; 0 while paused.
---@field keys table<string, true> The keys that are held, such as `"left"` and `"a"`.
---@field state table Lasts from frame to frame, and across reloads.
---@field mouse clune.Mouse
local Frame = {}

---The same array on every frame; remade as zeros when its shape or dtype changes.
---@param name string
---@param shape clune.Shape
---@param dtype? clune.Dtype
---@return clune.Array
function Frame:buffer(name, shape, dtype) end

---Whether that buffer was made in this frame.
---@param name string
---@return boolean
function Frame:fresh(name) end

---Draws `{n, 2}` points of the extent, or `{n, 3}` ones seen by a `camera`, over the points drawn earlier in this frame.
---@param xy clune.ArrayLike
---@param options? clune.PointOptions
---@return clune.Array
function Frame:points(xy, options) end

---Adds a value to a strip chart in the panel. Nothing waits.
---@param name string
---@param value number|clune.Array An array has one element.
function Frame:track(name, value) end

---Shows a value in the panel. Nothing waits.
---@param name string
---@param value string|number|boolean|clune.Array
function Frame:text(name, value) end

---Moves the view, and with it `extent`. At a zoom of 1 the declared extent just fits.
---@param x number
---@param y number
---@param zoom? number
function Frame:look_at(x, y, zoom) end

---@class clune.Looks
---@field title? string
---@field size? number[] The picture's width and height.
---@field extent? number[] xmin, xmax, ymin, ymax.
---@field colormap? clune.Colormap
---@field range? number[] The ends of the colour map, or of a plot's y axis.
---@field relief? boolean|number
---@field axes? boolean
---@field theme? clune.Theme
---@field smooth? boolean Interpolate when enlarging, rather than show square cells.

---@class clune.Demo: clune.Looks
---@field draw fun(frame: clune.Frame): clune.Array|clune.Figure|clune.Layer
---@field params? clune.Parameter[]
---@field animate? boolean Draw all the time, not only after a change.
---@field panel? boolean `false` starts with the panel hidden.
---@field keys? string[] Keys that the viewer leaves to the demo.
---@field mouse? boolean Keeps the wheel and the right button for the demo.
---@field context? clune.Context Where buffers are made; by default the module's.

---@class clune.SessionOptions
---@field set? table<string, any> First values of parameters, or text as for `--set`.
---@field view? number[] x, y and the zoom to start with.
---@field theme? clune.Theme
---@field size? number[]

---@class clune.RunOptions: clune.SessionOptions
---@field out? string Save to this file instead of opening a window.
---@field frames? number
---@field stats? boolean

---Shows a demo until its window is closed, and returns the parameters' last values.
---@param demo clune.Demo|string A description, a file, or the name of a shipped demo.
---@param options? clune.RunOptions
---@return table<string, any>
function view.run(demo, options) end

---@class clune.ShowOptions: clune.Looks
---@field out? string Save to this file instead of opening a window.

---Shows a plot, a grid, an image, a 2-D array in colour or a 1-D array as a line.
---@param content clune.Drawable
---@param options? clune.ShowOptions
function view.show(content, options) end

---A demo that a script steps through, with no window.
---@class clune.Session
---@field params table<string, any> May be changed between steps.
---@field state table
---@field mouse { x: number?, y: number?, down: boolean?, right: boolean?, wheel: number? } What the next frame is to see.
---@field keys table<string, true>
local Session = {}

---Draws a frame, and returns what the demo returned.
---@param dt? number 1/60 by default.
---@return any
function Session:step(dt) end

---The last frame's array as `{h, w, 4}` `uint8`, at its own size. Nothing waits.
---@return clune.Array
function Session:colors() end

---The last frame as `--out` would save it.
---@return clune.Array
function Session:picture() end

---Goes back to the start: parameters, state, buffers, clock and view.
function Session:reset() end

---@param demo clune.Demo|string
---@param options? clune.SessionOptions
---@return clune.Session
function view.session(demo, options) end

---Runs `clune view` with these arguments, and returns its exit status.
---@param arguments string[]
---@return integer
function view.main(arguments) end

return view
