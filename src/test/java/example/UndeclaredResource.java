package example;

import io.quarkus.security.PermissionsAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Stands for a resource that someone adds to the service, and on one route of which they forget the permission. */
@Path("/v1/undeclared")
public class UndeclaredResource {
    @GET
    @Operation(hidden = true)
    public void forgotten() {}

    @GET
    @Path("/but-this")
    @PermissionsAllowed("read")
    @Operation(hidden = true)
    public void declared() {}
}
