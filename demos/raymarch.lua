-- A ray-marched scene with soft shadows, all in Lua; drag to orbit
local cl, view = require "clune", require "clune.view"
local vec, min, max = cl.vec, math.min, math.max

local far, sun, sky = 30, vec(0.6, 0.7, 0.4):normalize(), vec(0.5, 0.68, 0.95)
local scene = { bob = 0.0, blend = 0.5 }

---How far the nearest surface is: the floor, or a ball that melts into a ring.
---@param p clune.Vec
---@return number
local function distance(p)
  local ball = (p - vec(0, 0.9 + scene.bob, 0)):length() - 0.65
  local ring = vec(vec(p.x, p.z):length() - 1.1, p.y - 0.7):length() - 0.25
  local overlap = max(scene.blend - math.abs(ball - ring), 0)
  return min(p.y, min(ball, ring) - overlap * overlap / (4 * scene.blend))
end

---@param p clune.Vec
---@param softness number
---@return number # the share of the sun that it sees
local function sunlight(p, softness)
  local share, along = 1, 0.02
  for _ = 1, 32 do
    local room = distance(p + sun * along)
    share, along = min(share, room / (softness * along)), along + max(room, 0.03)
    if share < 0.01 or along > 6 then break end
  end
  return max(share, 0)
end

---@param eye clune.Vec
---@param ray clune.Vec
---@param tint number[]
---@param softness number
---@return clune.Vec
local function shade(eye, ray, tint, softness)
  local along = 0
  for _ = 1, 96 do
    local room = distance(eye + ray * along)
    along = along + room
    if room < 0.001 * along or along > far then break end
  end
  if along > far then return sky - max(ray.y, 0) * 0.4 end
  local p = eye + ray * along
  local here = distance(p)
  local normal = (vec(distance(p + vec(0.002, 0, 0)), distance(p + vec(0, 0.002, 0)),
    distance(p + vec(0, 0, 0.002))) - here):normalize()
  local paint = vec(tint[1], tint[2], tint[3])
  if p.y < 0.05 then paint = vec(0.35, 0.35, 0.35) + 0.2 * ((p.x // 1 + p.z // 1) % 2) end
  local light = max(normal:dot(sun), 0) * sunlight(p + normal * 0.01, softness)
  local gleam = max(normal:dot((sun - ray):normalize()), 0) ^ 60
  local color = paint * (sky * (0.2 + 0.1 * normal.y) + light) + gleam * light * 0.6
  local haze = 1 - math.exp(-(along / 12) ^ 2)
  return color + (sky - color) * haze
end

return {
  title = "Ray marching", size = { 640, 480 }, animate = true,
  params = {
    view.orbit("camera", { target = { 0, 0.7, 0 }, yaw = -30 }),
    view.color("tint", { 0.9, 0.3, 0.12 }),
    view.slider("blend", 0.5, { min = 0.01, max = 1.5 }),
    view.slider("softness", 0.12, { min = 0.01, max = 0.5, log = true }),
  },
  draw = function(frame)
    local p, width, height = frame.params, frame.width, frame.height
    local camera, picture = p.camera, frame:buffer("picture", { height, width, 3 }, "float32")
    local pixel = 2 * math.tan(math.rad(camera.fov) / 2) / height
    scene.bob, scene.blend = 0.5 + 0.7 * math.sin(frame.time), p.blend
    cl.each({ height, width }, function(row, column)
      local x, y = (column - width / 2) * pixel, (height / 2 - row) * pixel
      local ray = (camera.forward + camera.right * x + camera.up * y):normalize()
      local color = shade(camera.eye, ray, p.tint, p.softness):max(0)
      picture[row][column] = vec(math.sqrt(color.x), math.sqrt(color.y), math.sqrt(color.z))
    end)
    return picture
  end,
}
