-- The camera of view.orbit, which circles a target with y upward, and how the mouse moves it.
local cl = require "clune"
local check = require "clune.view.check"

local orbit = {}

local degrees_a_point, nearest, farthest = 0.4, 1e-9, 1e12

---@param place any a list of three numbers, or a cl.vec
---@return number[]?
local function coordinates(place)
  if type(place) ~= "table" then return nil end
  local list = place.x and { place.x, place.y, place.z, place.w } or place
  return check.is_numbers(list, 3) and list or nil
end

---@param pose table with yaw, pitch, distance and target
---@param fov number
---@return clune.Orbit? # nil if the pose is not a possible one
function orbit.camera(pose, fov)
  local yaw, pitch, distance = pose.yaw, pose.pitch, pose.distance
  local at = coordinates(pose.target)
  if not (at and check.is_numbers({ yaw, pitch, distance }, 3)) then return nil end
  if distance <= 0 or math.abs(pitch) > 90 then return nil end
  local across, along = math.sin(math.rad(yaw)), math.cos(math.rad(yaw))
  local rise, run = math.sin(math.rad(pitch)), math.cos(math.rad(pitch))
  local target = cl.vec(at[1] + 0.0, at[2] + 0.0, at[3] + 0.0)
  local forward = cl.vec(-across * run, -rise, -along * run)
  return {
    eye = target - forward * distance,
    right = cl.vec(along, 0.0, -across),
    up = cl.vec(-across * rise, run, -along * rise),
    forward = forward,
    target = target,
    yaw = yaw + 0.0,
    pitch = pitch + 0.0,
    distance = distance + 0.0,
    fov = fov,
  }
end

---Rounds to `digits` places below the size of `unit`, so that a dragged pose prints briefly.
---@param number number
---@param unit number
---@param digits integer
---@return number
local function rounded(number, unit, digits)
  local places = math.max(0, digits - math.floor(math.log(unit, 10)))
  return tonumber(("%." .. places .. "f"):format(number)) + 0.0
end

---The scene follows a drag of so many points.
---@param camera clune.Orbit
---@param right number
---@param down number
function orbit.turn(camera, right, down)
  camera.yaw = rounded((camera.yaw - right * degrees_a_point + 180) % 360 - 180, 1, 2)
  camera.pitch = rounded(math.max(-90, math.min(90, camera.pitch + down * degrees_a_point)), 1, 2)
end

---@param camera clune.Orbit
---@param factor number
function orbit.approach(camera, factor)
  local distance = math.max(nearest, math.min(farthest, camera.distance / factor))
  camera.distance = rounded(distance, distance, 3)
end

---Slides the target. The drag is in heights of the picture.
---@param camera clune.Orbit
---@param right number
---@param down number
function orbit.slide(camera, right, down)
  local height = 2 * camera.distance * math.tan(math.rad(camera.fov) / 2)
  local to = camera.target + (camera.up * down - camera.right * right) * height
  camera.target =
    cl.vec(rounded(to.x, height, 4), rounded(to.y, height, 4), rounded(to.z, height, 4))
end

return orbit
