-- An example of each thing that has names for scripts to use. One that this build lacks is nil.
local cl = require "clune"

local function optional(name)
  local found = package.searchpath(name, package.cpath)
  return found and require(name)
end

local owners = {}

function owners.cl() return cl end
function owners.context() return cl.open {} end
function owners.array() return cl.zeros(1) end
function owners.operators() return debug.getmetatable(cl.zeros(1)) end
function owners.generator() return cl.rng(1) end
function owners.kernel() return cl.kernel "kernel void nothing(int unused) {}" end
function owners.device() return cl.device() end
function owners.stats() return cl.stats() end
function owners.view() return optional "clune.view" end

function owners.session()
  return owners.view().session { draw = function() return cl.zeros { 2, 2 } end }
end

function owners.frame()
  local seen
  owners.view().session { draw = function(frame)
    seen = frame
    return cl.zeros { 2, 2 }
  end }:step()
  return seen
end

function owners.mouse() return owners.frame().mouse end
function owners.mpi() return optional "clune.mpi" end

return owners
