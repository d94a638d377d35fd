// A part of the vendor's bang.h that some programs include by name.
#include "bang.h"
