<?php
function page($name)
{
    if ($name === "first") {
        return strtoupper( // first
            $name
        );
    } elseif ($name === "second") {
        throw new Exception("second"); // second
    }
    return "home"; // home
}
