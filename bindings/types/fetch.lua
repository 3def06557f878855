---@meta

---@class clune.Context
local cl = {}

---@class clune.Array
local Array = {}

---A download that is under way.
---@class clune.Fetch
local Fetch = {}

---Whether `get` would return without waiting. Never waits.
---@return boolean
function Fetch:ready() end

---The elements, as `tobytes` gives them. Waits until they have arrived.
---@return string
function Fetch:get() end

---Starts a download of the values as they are now, and does not wait for it.
---@param a clune.ArrayLike
---@return clune.Fetch
function cl.fetch(a) end
Array.fetch = cl.fetch
