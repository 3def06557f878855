-- fault_host odd_devices.lua PROGRAM [LIMITS...]
--
-- Runs a program on small and odd devices, and expects the results of the ordinary one. Each device
-- needs its own build of every kernel, so without CLUNE_TEST_LONG=1 the seed picks a quarter of
-- the programs, and those take the devices in turn.

local clune = require "clune"
local faults = require "faults"
local trial = require "trial"

local name = ...
-- MPI's faults cannot be reached with small buffers.
local allocation = name == "mpi" and 32 << 20 or 1 << 20
local devices = {
  "gpu=1,local=16384,float64=0,group=48,allocation=" .. allocation,
  "local=16384,float64=0,group=1,allocation=" .. allocation,
  "gpu=1,group=1",
  "gpu=1,group=3",
  "gpu=1,group=64",
  "gpu=1,local=16384",
  "gpu=1,kernel_group=100",
}

if select("#", ...) > 1 then
  devices = { select(2, ...) }
elseif not trial.long then
  local listing <close> = assert(io.popen("LC_ALL=C ls programs"))
  local programs, place = {}, nil
  for file in listing:lines() do
    programs[#programs + 1] = file
    if file == name .. ".lua" then place = #programs + trial.seed end
  end
  assert(#programs >= 4 * #devices, "too few programs to reach every device")
  if place % 4 ~= 0 then trial.skip("not in this seed's quarter") end
  devices = { devices[place // 4 % #devices + 1] }
end

local subject <close> = trial.subject(name)
for _, limits in ipairs(devices) do
  faults.limit(limits)
  local context <close> = clune.open { small_arrays = false }
  local passed, problem = pcall(subject.run, subject, context)
  assert(passed, ("on a device with %s: %s"):format(limits, problem))
end
